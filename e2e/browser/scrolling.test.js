import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { Viewer, launch, scratch, serve } from "./harness.js";

const browser = await launch();
after(() => browser.close());

/** Writes a CUBE3 profile whose call paths are one chain, or else all children of the first. */
function writeProfile(calls, chain) {
  const nodes = Array.from({ length: calls }, (_, id) => `<cnode id="${id}" calleeId="0"${chain || !id ? "" : "/"}>`);
  const path = `${scratch}/${calls}.cube`;
  writeFileSync(
    path,
    `<cube version="3.0"><metrics><metric id="0"><disp_name>Work</disp_name><uniq_name>work</uniq_name>
    <dtype>FLOAT</dtype><uom>sec</uom></metric></metrics><program><region id="0"><name>f</name></region>
    ${nodes.join("")}${"</cnode>".repeat(chain ? calls : 1)}</program>
    <system><machine Id="0"><name>m</name><node Id="0"><name>n</name><process Id="0"><name>p</name><rank>0</rank>
    <thread Id="0"><name>t</name><rank>0</rank></thread></process></node></machine></system>
    <severity><matrix metricId="0"><row cnodeId="0">1</row></matrix></severity></cube>`,
  );
  return path;
}

for (const [title, calls, chain] of [
  ["200,000 rows", 200_000, false],
  ["a tree 30,000 deep", 30_000, true],
]) {
  test(`scrolling through ${title} keeps few rows in the page`, async () => {
    await using server = await serve([writeProfile(calls, chain)]);
    await using viewer = await Viewer.open(browser, server.url);
    const body = viewer.page.locator("#call-body");
    const { x, y, height } = await body.boundingBox();
    const rowAt = (offset) =>
      viewer.page.evaluate(
        (point) =>
          Number(
            document
              .elementFromPoint(...point)
              .closest("[role=treeitem]")
              .id.split("-")[1],
          ),
        [x + 300, y + offset],
      );
    await viewer.press("call", "e", "Home");
    assert.equal(await rowAt(10), 0);

    await body.evaluate((element) => element.scrollTo(0, (element.scrollHeight - element.clientHeight) / 2));
    await viewer.settled();
    const middle = await rowAt(height / 2);
    assert.ok(Math.abs(middle - calls / 2) <= 1, `row ${middle} is in the middle`);
    await viewer.page.mouse.click(x + 300, y + height / 2);
    await viewer.press(null, "PageDown");
    await viewer.reload();
    const cursor = await body.locator("[data-cursor]").boundingBox();
    assert.ok(cursor.y >= y && cursor.y < y + height, "a reload shows the selected row");

    await viewer.press("call", "End");
    assert.equal(await rowAt(height - 10), calls - 1);
    assert.ok((await viewer.rows("call")).length < 100);
  });
}
