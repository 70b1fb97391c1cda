export const TIERS = ["core", "slim", "standard", "full"] as const;
export type RosterTier = (typeof TIERS)[number];

/**
 * `direct`: drop or exempt tasks, change criteria and gates, clear overrides. `dispatch`: staff the roster and
 * move other lanes' work. `plan-tests`: set the required layers. `review`: give verdicts.
 */
export type Right = "direct" | "dispatch" | "plan-tests" | "review";

interface RoleRow {
  parent?: string;
  layer: string;
  tier: RosterTier;
  /** Who takes the role's work while nobody holds it. */
  cover?: string;
  rights?: readonly Right[];
  /** How many numbered instances its tier starts with. Other roles have one instance, named as the role. */
  numbered?: number;
}

const TABLE = {
  ceo: { layer: "goal", tier: "core", rights: ["direct", "dispatch", "plan-tests"] },
  architect: { parent: "cto", layer: "system", tier: "slim", cover: "ceo", rights: ["dispatch", "plan-tests"] },
  developer: { parent: "cto", layer: "unit", tier: "core", cover: "ceo", numbered: 1 },
  tester: { parent: "cto", layer: "integration", tier: "slim", cover: "developer", numbered: 1 },
  reviewer: { parent: "ceo", layer: "acceptance", tier: "core", cover: "ceo", rights: ["review"], numbered: 2 },
  "product-manager": { parent: "ceo", layer: "requirements", tier: "standard", cover: "ceo" },
  "project-manager": { parent: "coo", layer: "plan", tier: "standard", cover: "ceo", rights: ["dispatch"] },
  "release-engineer": { parent: "cto", layer: "release", tier: "standard", cover: "ceo" },
  cto: { parent: "ceo", layer: "tech", tier: "full", cover: "architect", rights: ["dispatch"] },
  coo: { parent: "ceo", layer: "process", tier: "full", cover: "project-manager", rights: ["dispatch"] },
  cfo: { parent: "ceo", layer: "cost", tier: "full", cover: "ceo" },
  "security-auditor": { parent: "ceo", layer: "security", tier: "full", cover: "architect" },
  "data-engineer": { parent: "cto", layer: "data", tier: "full", cover: "developer" },
  designer: { parent: "product-manager", layer: "ui", tier: "full", cover: "developer", numbered: 1 },
  "technical-writer": { parent: "product-manager", layer: "docs", tier: "full", cover: "developer" },
} as const satisfies Record<string, RoleRow>;

export type Role = keyof typeof TABLE;
export type Layer = (typeof TABLE)[Role]["layer"];

export const ROLES: Record<Role, RoleRow & { parent?: Role; cover?: Role; layer: Layer }> = TABLE;
export const ROLE_NAMES = Object.keys(ROLES) as Role[];
export const LAYERS: Layer[] = ROLE_NAMES.map((role) => ROLES[role].layer);

export function isRole(name: string): name is Role {
  return Object.hasOwn(ROLES, name);
}

/** The role of an instance name that is known to be valid. */
export function roleOf(instance: string): Role {
  return instance.replace(/-\d+$/, "") as Role;
}

/** Whether the word is a role, with or without a number. It need not be staffed. */
export function namesRole(word: string): boolean {
  return isRole(roleOf(word));
}

export function roleOfLayer(layer: Layer): Role {
  return ROLE_NAMES[LAYERS.indexOf(layer)] ?? "ceo";
}

export function rolesWith(right: Right): Role[] {
  return ROLE_NAMES.filter((role) => ROLES[role].rights?.includes(right));
}

export function hasRight(instance: string, right: Right): boolean {
  return rolesWith(right).includes(roleOf(instance));
}
