import { format } from "../src/money.js";
import { split } from "../src/split.js";
import { withTip } from "../src/tip.js";

const [dollars, people, percent = 0] = process.argv.slice(2).map(Number);
const shares = split(withTip(Math.round(dollars * 100), percent), people);
console.log(shares.map(format).join(" "));
