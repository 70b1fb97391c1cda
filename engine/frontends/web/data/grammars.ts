import { common, createLowlight } from "lowlight";

/** A module of its own, so that only the common languages are bundled, and only a diff loads them. */
export const grammars = createLowlight(common);
