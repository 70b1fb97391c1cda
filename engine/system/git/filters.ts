import { cannotAnswer, type Failure } from "../../failure.ts";

const FILTER_CURES: [program: RegExp, cure: string][] = [
  [/git-lfs.*not found/, "Install Git LFS, and put git-lfs on the PATH that teamwork is started with"],
  [/git-lfs/, "Run `git lfs fetch` in the project, since checkouts take large files from there"],
  [/git-crypt.*not found/, "Install git-crypt, and put it on the PATH that teamwork is started with"],
  [/git-crypt/, "Run `git-crypt unlock` in the project"],
];

/** Unless a filter is marked as required, git reports its failure, takes the file unfiltered and exits 0. */
export function filterFailure(output: string): Failure | undefined {
  if (
    !/^(error|fatal): (external filter|initialization for subprocess|cannot fork to run|.*filter .*failed)|git-lfs.* not found/m.test(
      output,
    )
  )
    return undefined;
  const cure =
    FILTER_CURES.find(([program]) => program.test(output))?.[1] ??
    "Install or mend the program that `git config --get-regexp ^filter` names";
  const message = "A filter of git's failed, so the project's files cannot be checked out or added whole.";
  return cannotAnswer("filter-failed", message, `${cure}, then run this again.`).with({ detail: output });
}
