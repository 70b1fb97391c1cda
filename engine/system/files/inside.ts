import {
  closeSync,
  constants,
  createReadStream,
  fstatSync,
  openSync,
  type ReadStream,
  readlinkSync,
  realpathSync,
} from "node:fs";
import { dirname } from "node:path";
import { refusal } from "../../failure.ts";
import { readAt, realPath } from "./read.ts";

/** Files in a folder that a lane can write, where any part of a path may be a link, or become one at any moment. */

/** On macOS, fails the open if any part of the path is a link. */
const NO_LINK_ANYWHERE = 0x2000_0000;

function isUnder(folder: string, real: string): boolean {
  return `${real}/`.startsWith(`${realPath(folder)}/`);
}

function openInside(folder: string, path: string): number | undefined {
  const onMac = process.platform === "darwin";
  let fd: number | undefined;
  try {
    const real = realpathSync.native(path);
    if (!isUnder(folder, real)) return undefined;
    // A named pipe would otherwise hold the open for ever.
    fd = openSync(real, constants.O_RDONLY | constants.O_NONBLOCK | (onMac ? NO_LINK_ANYWHERE : 0));
    if (fstatSync(fd).isFile() && (onMac || isUnder(folder, readlinkSync(`/proc/self/fd/${fd}`)))) return fd;
  } catch {
    // What cannot be opened is as good as not there.
  }
  if (fd !== undefined) closeSync(fd);
  return undefined;
}

/** Up to `most` bytes of a plain file that really lies in the folder. */
export function readInside(folder: string, path: string, most: number): Buffer | undefined {
  const fd = openInside(folder, path);
  if (fd === undefined) return undefined;
  try {
    return readAt(fd, 0, most);
  } finally {
    closeSync(fd);
  }
}

export function streamInside(folder: string, path: string): ReadStream | undefined {
  const fd = openInside(folder, path);
  return fd === undefined ? undefined : createReadStream(path, { fd });
}

/** Before the engine writes a file in a checkout: a committed link must not lead it elsewhere. */
export function requireInside(checkout: string, path: string): void {
  if (isUnder(checkout, realPath(dirname(path)))) return;
  throw refusal(
    "leads-outside",
    `${dirname(path)} is a link that leads out of the checkout.`,
    "Make it a plain folder.",
  );
}
