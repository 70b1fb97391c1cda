import type { Caps } from "../../../../team/lanes/caps.ts";
import type { View } from "../../data/catalog.ts";
import { number } from "../format.ts";
import { href } from "../route.ts";
import { useView } from "../server.ts";
import { DialogForm, useForm } from "./forms.tsx";

const CAPS: Record<keyof Caps, string> = {
  maxUsd: "Cost, in dollars",
  maxHours: "Hours",
  maxRuns: "Runs",
  maxTokens: "Tokens",
  lanes: "Agents at once",
  laneMinutes: "Minutes a run",
};
const CAP_NAMES = Object.keys(CAPS) as (keyof Caps)[];
const NO_CAPS = Object.fromEntries(CAP_NAMES.map((name) => [name, ""])) as Record<keyof Caps, string>;

const BLANK = { brief: "", lands: "base", branch: "", way: "plan", host: "", model: "", ...NO_CAPS };

type BriefForm = ReturnType<typeof useForm<typeof BLANK>>;

/** A decimal comma is taken as a point, and other commas as grouping. */
const amountOf = (typed: string): number =>
  Number(
    typed
      .replace(/^\$/, "")
      .replace(/,(?=\d{1,2}$)/, ".")
      .replace(/[,_ ]/g, ""),
  );

function Supervisor({ form, offer }: { form: BriefForm; offer: View<"start"> }) {
  if (offer.supervised)
    return <p class="muted">The supervisor that is running takes it, under its own host and caps.</p>;
  return (
    <>
      <div class="fields">
        <label>
          Host
          <select {...form.field("host")}>
            {offer.hosts.length === 0 && <option value="">None is installed</option>}
            {offer.hosts.map((host) => (
              <option key={host} value={host}>
                {host === "command" ? "Your last lane command" : host}
              </option>
            ))}
          </select>
        </label>
        <label>
          Model
          <input
            {...form.field("model")}
            autocomplete="off"
            placeholder={(form.values.host === offer.host && offer.model) || "The host's own"}
          />
        </label>
      </div>
      <fieldset class="fields" aria-label="Caps">
        <legend class="muted">The team stops at any of these caps</legend>
        {CAP_NAMES.map((name) => (
          <label key={name}>
            {CAPS[name]}
            <input
              {...form.field(name)}
              inputMode="decimal"
              autocomplete="off"
              placeholder={number(offer.caps[name])}
            />
          </label>
        ))}
      </fieldset>
    </>
  );
}

/** With no `brief`, it only starts the supervisor, for the work that is open. */
export function StartTeam({ withBrief, onClose }: { withBrief: boolean; onClose(): void }) {
  const { data: offer, problem } = useView("start");
  const host = offer?.hosts.find((each) => each === offer.host) ?? offer?.hosts[0] ?? "";
  const form = useForm(withBrief ? "new brief" : "start team", { ...BLANK, host });
  const { lands, way } = form.values;
  const submit = async (): Promise<boolean> => {
    const [brief, branch] = [form.text("brief"), lands === "base" ? undefined : form.text("branch")];
    const typed = offer?.supervised ? [] : CAP_NAMES.filter((name) => form.text(name));
    const wrong = typed.find((name) => !(amountOf(form.values[name]) > 0));
    if (withBrief && !brief) return form.refuse("Say what you want first.");
    if (lands === "branch" && !branch) return form.refuse("Name the branch first.");
    if (wrong) return form.refuse(`"${CAPS[wrong]}" must be a number above 0.`);
    const done = await form.send("up", {
      ...(withBrief && {
        brief,
        branch,
        pr: lands === "pr" || undefined,
        plan: way === "plan" || undefined,
        quick: way === "quick" || undefined,
      }),
      ...(!offer?.supervised && { host: form.text("host"), model: form.text("model") }),
      ...Object.fromEntries(typed.map((name) => [name, amountOf(form.values[name])])),
    });
    if (done) location.hash = href("overview");
    return done;
  };
  return (
    <DialogForm
      title={withBrief ? "New brief" : "Start the team"}
      form={{ ...form, problem: form.problem ?? problem }}
      verb="Start"
      onSubmit={submit}
      onClose={onClose}
    >
      {withBrief && (
        <>
          <label>
            What you want
            <textarea {...form.field("brief")} rows={5} />
          </label>
          <div class="fields">
            <label>
              Its work goes
              <select {...form.field("lands")}>
                <option value="base">Onto {offer?.base}</option>
                <option value="branch">Onto a new branch</option>
                <option value="pr">Into a pull request</option>
              </select>
            </label>
            <label>
              Planning
              <select {...form.field("way")}>
                <option value="plan">I approve the plan first</option>
                <option value="auto">Plan and go on</option>
                <option value="quick">None: a small change</option>
              </select>
            </label>
          </div>
          {lands !== "base" && (
            <label>
              Branch
              <input
                {...form.field("branch")}
                autocomplete="off"
                placeholder={lands === "pr" ? "Named after the brief" : "csv-export"}
              />
            </label>
          )}
          {lands === "pr" && (
            <p class="muted">At STOP the branch is pushed to {offer?.remote}, and one pull request is opened.</p>
          )}
        </>
      )}
      {offer && <Supervisor form={form} offer={offer} />}
    </DialogForm>
  );
}
