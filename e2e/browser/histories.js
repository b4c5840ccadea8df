// Writes made-up nightly runs of one program, in CUBE3's XML.

import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./harness.js";

function profile(attributes, solve, halo) {
  const each = (items, write) => items.map(write).join("");
  return `<?xml version="1.0"?><cube version="3.0">
    ${each(Object.entries(attributes), ([key, value]) => `<attr key="${key}" value="${value}"/>`)}
    <metrics><metric id="0"><disp_name>Time</disp_name><uniq_name>time</uniq_name><dtype>FLOAT</dtype><uom>sec</uom></metric></metrics>
    <program>${each(["main", "solve", "halo"], (name, id) => `<region id="${id}"><name>${name}</name></region>`)}
      <cnode id="0" calleeId="0"><cnode id="1" calleeId="1"/><cnode id="2" calleeId="2"/></cnode></program>
    <system><machine Id="0"><name>m</name><node Id="0"><name>n</name><process Id="0"><name>p</name><rank>0</rank>
      <thread Id="0"><name>t</name><rank>0</rank></thread></process></node></machine></system>
    <severity><matrix metricId="0">${each([1, solve, halo], (seconds, id) => `<row cnodeId="${id}">${seconds}</row>`)}</matrix></severity>
  </cube>`;
}

/** Returns a folder of 28 runs, two to a commit. halo is slower from the 11th, solve faster from the 21st; the 25th crashes. */
export function writeHistory() {
  const folder = mkdtempSync(join(scratch, "history-"));
  for (let day = 1; day <= 28; day++) {
    const attributes = {
      Started: new Date(Date.UTC(2026, 10, day, 12)).toISOString(),
      "Git commit": (0x9e3779b1 * Math.ceil(day / 2)).toString(16).slice(-7).repeat(5),
      ...(day === 25 && { "cubist::incomplete": "rank 0 crashed" }),
    };
    const solve = day === 25 ? 2 : (day > 20 ? 28 : 40) * (1 + 0.015 * Math.sin(day * day));
    writeFileSync(join(folder, `heat.job${day}.cube`), profile(attributes, solve, day > 10 ? 12 : 4));
  }
  return folder;
}
