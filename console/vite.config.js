import { defineConfig } from "vite";

// src/api/console.cpp embeds the files under these names.
export default defineConfig({
  logLevel: "error",
  build: {
    emptyOutDir: true,
    modulePreload: false,
    license: { fileName: "licenses.md" },
    rolldownOptions: { output: { entryFileNames: "assets/console.js", assetFileNames: "assets/console[extname]" } },
  },
});
