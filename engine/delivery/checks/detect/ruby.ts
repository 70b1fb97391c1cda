import { inFolder } from "../../../team/gates/choose.ts";
import { BUNDLE_INSTALL } from "../../../team/gates/setup.ts";
import type { Ecosystem, Place } from "./ecosystem.ts";

export function ruby({ has, read, find, folder }: Place): Ecosystem | undefined {
  if (!has("Gemfile")) return undefined;
  const gems = ["Gemfile", ...find(["*.gemspec"])].map(read).join("\n");
  const uses = (gem: string): boolean => new RegExp(`^[^#\\n]*["']${gem}(-[\\w-]+)?["']`, "m").test(gems);
  const offers = [
    uses("standard") ? "standardrb" : uses("rubocop") && has(".rubocop.yml") && "rubocop",
    uses("rspec")
      ? "rspec"
      : has("bin/rails")
        ? "rails test"
        : /TestTask|task\W+test\b/.test(read("Rakefile")) && "rake test",
  ].flatMap((command) => (command ? `bundle exec ${command}` : []));
  return {
    offers,
    setup: ({ tools }) => (tools.length > 0 ? [inFolder(folder, BUNDLE_INSTALL)] : []),
    adapt: (words) =>
      /^(rake|rspec|rubocop|standardrb|rails)$/.test(words[0] ?? "") ? ["bundle", "exec", ...words] : words,
  };
}
