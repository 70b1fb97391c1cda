/** One thing that holds off STOP. */
export interface Reason {
  code: string;
  subject: string;
  message: string;
  /** The command that clears it. A part in angle brackets is for the reader to fill in. */
  fix: string;
  /** The instance that can clear it, or `user` where it waits on the person. */
  lane: string;
}

/** What `loop` must learn from git and the ledger file before the rules can judge. */
export interface Facts {
  /** Of the base's tree, leaving out generated files; none where the base has no commit. */
  fingerprint?: string;
  missingLandings: { task: string; commit: string }[];
  /** The tasks that have a branch. */
  branches: string[];
  ledgerProblems: string[];
}
