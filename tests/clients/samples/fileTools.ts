import fs from "node:fs";

export const run: Record<string, (given: any) => string> = {
  listFiles: ({ dirPath }) => JSON.stringify(fs.readdirSync(dirPath)),
  readFile: ({ filePath }) => fs.readFileSync(filePath, "utf8"),
  writeFile: ({ filePath, text }) => (fs.writeFileSync(filePath, text), "Written."),
};

const takes = (...names: string[]) => ({
  type: "object" as const,
  properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])),
  required: names,
});

export const schemas = Object.entries({
  listFiles: takes("dirPath"),
  readFile: takes("filePath"),
  writeFile: takes("filePath", "text"),
});
