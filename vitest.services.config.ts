import { defineConfig } from "vitest/config";
import ordinary from "./vitest.config.ts";

export default defineConfig({ test: { ...ordinary.test, include: ["tests/**/*.service.ts"] } });
