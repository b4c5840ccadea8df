import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";

export default defineConfig([
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "smart"],
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["static/**/*.js"], languageOptions: { globals: globals.browser } },
  // Browser tests run in Node.js and hand functions to the page.
  { files: ["e2e/**/*.js"], languageOptions: { globals: { ...globals.nodeBuiltin, ...globals.browser } } },
]);
