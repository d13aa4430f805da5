"""The manual, on the site. `pages` is a link to docs/, which a wheel holds as a folder."""
