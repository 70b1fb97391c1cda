import { defineConfig } from "vitest/config";
import ordinary from "./vitest.config.ts";

/** What `npm test` leaves to CI: long tests, and those that need PostgreSQL, Chromium or a git host. They spend much time waiting. */
export default defineConfig({
  test: { ...ordinary.test, maxWorkers: "150%", include: ["tests/**/*.{slow,service}.ts"] },
});
