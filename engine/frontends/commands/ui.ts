import { bareCommand, f } from "../../commands/core/command.ts";

bareCommand({
  name: "ui",
  summary: "Serve a live board of all your teams on 127.0.0.1 and print its address; it runs until interrupted",
  access: { effect: "changes", who: "person", from: "terminal" },
  input: () => ({
    port: f.optional(f.whole("where to listen, or the next free port (default 7420; 0 takes any)", 0, 65_535)),
    newToken: f.flag("replace your token, which ends your bookmarks"),
  }),
  // The answer is printed at once, and the listening server keeps the process alive.
  async runBare(options, caller) {
    const { url, port } = await (await import("../web/server.ts")).serveBoard(caller, options);
    return { url, port };
  },
  text: ({ url }) =>
    `The board is at ${url}\nAnyone on this machine with that address can act as you. Ctrl-C stops it.`,
});
