import { defineConfig } from "vitest/config";
import ordinary from "./vitest.config.ts";

// A box has a writable /tmp of its own, so a project there would hide a missing right.
process.env.TMPDIR = "/var/tmp";

export default defineConfig({ test: { ...ordinary.test, maxWorkers: "150%", include: ["tests/**/*.host.ts"] } });
