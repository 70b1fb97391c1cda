import { inFolder } from "../../../team/gates/choose.ts";
import { shownWord } from "../../../text.ts";
import type { Ecosystem, Place } from "./ecosystem.ts";

export function dotnet({ find, read, folder }: Place): Ecosystem | undefined {
  // Named, since dotnet refuses a folder that has several.
  const [file] = [
    ["*.slnx", "*.sln"],
    ["*.csproj", "*.fsproj", "*.vbproj"],
    ...(folder ? [] : [["src/*.sln", "src/*.slnx"]]),
  ].flatMap((globs) => find(globs).sort((a, b) => a.length - b.length));
  if (file === undefined) return undefined;
  const name = shownWord(file.replace(/^-/, "./-"));
  // Where there is no test project, `dotnet test` passes.
  const hasTests = /test|spec|xunit|nunit/i.test(read(file));
  return {
    offers: [`dotnet build ${name}`, ...(hasTests ? [`dotnet test ${name}`] : [])],
    setup: () => [inFolder(folder, `dotnet restore ${name}`)],
    // With `--no-build` and nothing built, `dotnet test` finds no test and passes.
    adapt: (words) => words.filter((word) => !/^--no-(build|restore)$/.test(word)),
  };
}
