const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => (document.documentElement.dataset.bsTheme = dark.matches ? "dark" : "light");
dark.onchange();

addEventListener("DOMContentLoaded", () => {
  // The browser knows the site's public address, whatever proxy stands in front of it.
  for (const field of document.querySelectorAll("[data-link]")) {
    field.value = location.origin + field.dataset.link;
  }
  for (const field of document.querySelectorAll("[data-link], [data-select]")) {
    field.addEventListener("focus", () => field.select());
  }

  // On a phone, a row of tabs scrolls.
  for (const tab of document.querySelectorAll(".tabs .active")) {
    tab.parentElement.scrollLeft = tab.offsetLeft - (innerWidth - tab.offsetWidth) / 2;
  }

  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  for (const list of document.querySelectorAll("[data-local-zone]")) {
    const known = [...list.options].some((option) => option.value === zone);
    if (known && list.value === "UTC") list.value = zone;
  }

  // The server refuses these too, but only after the wait for the upload to start.
  for (const field of document.querySelectorAll("[data-limit-mb]")) {
    field.addEventListener("change", () => {
      const limit = field.dataset.limitMb;
      const size = (field.files[0]?.size ?? 0) / 2 ** 20;
      const problem = `This file is ${size.toFixed(1)} MB, past the limit of ${limit} MB.`;
      field.setCustomValidity(size > limit ? problem : "");
      field.reportValidity();
    });
  }
});
