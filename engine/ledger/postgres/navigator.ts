// Node 21 has this. Without it, pg asks where it runs by making a `Response`, and so loads all of `fetch`.
if (!("navigator" in globalThis)) Object.assign(globalThis, { navigator: { userAgent: "Node.js" } });
