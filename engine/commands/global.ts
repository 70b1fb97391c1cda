import { command } from "./core/command.ts";
import { entryFields, save, savedText } from "./remember.ts";

command({
  name: "global",
  summary: "Add to the whole team's memory (CEO only)",
  access: { effect: "records", who: "anyone", from: "box" },
  args: ["text"],
  input: entryFields,
  run: (given, session) => save(session, "global", given),
  text: savedText,
});
