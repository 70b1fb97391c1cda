import type { View } from "./view.ts";

export const skillViews: View[] = [];
