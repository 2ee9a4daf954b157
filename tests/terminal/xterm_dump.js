// Reads [{columns, lines, pieces: [base64]}] and prints what xterm.js shows after each piece.
const { Terminal } = require("@xterm/headless");
const { Unicode11Addon } = require("@xterm/addon-unicode11");

const FLAGS = {
  1: "isBold", 2: "isDim", 3: "isItalic", 5: "isBlink", 7: "isInverse", 8: "isInvisible",
  9: "isStrikethrough", 53: "isOverline",
};

function colour(isDefault, isRgb, value) {
  if (isDefault) return null;
  return isRgb ? [value >> 16, (value >> 8) & 255, value & 255] : value;
}

function describe(cell) {
  // xterm.js underlines every link by itself.
  const linked = Boolean(cell.hasExtendedAttrs() && cell.extended.urlId);
  const underline = linked || !cell.isUnderline() ? 0 : cell.getUnderlineStyle();
  const coloured = underline && cell.hasExtendedAttrs() && cell.extended.underlineColor !== 0x3ffffff
    && cell.extended.underlineColor;
  return [
    cell.getWidth() ? cell.getChars() || " " : "",
    colour(cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor()),
    colour(cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor()),
    Object.keys(FLAGS).filter((code) => cell[FLAGS[code]]()).map(Number),
    underline,
    colour(!coloured, cell.isUnderlineColorRGB(), cell.getUnderlineColor()),
    linked,
  ];
}

function dump(terminal) {
  const buffer = terminal.buffer.active;
  const rows = [];
  for (let y = 0; y < terminal.rows; y++) {
    const line = buffer.getLine(buffer.baseY + y);
    rows.push(Array.from({ length: terminal.cols }, (_, x) => describe(line.getCell(x))));
  }
  return { rows, cursor: [buffer.cursorX, buffer.cursorY], alternate: buffer.type === "alternate" };
}

async function main() {
  const results = [];
  for (const { columns, lines, pieces } of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
    const terminal = new Terminal({
      cols: columns, rows: lines, allowProposedApi: true, logLevel: "off",
    });
    terminal.loadAddon(new Unicode11Addon());
    terminal.unicode.activeVersion = "11";
    const screens = [];
    for (const piece of pieces) {
      terminal.write(Buffer.from(piece, "base64"), () => screens.push(dump(terminal)));
    }
    await new Promise((done) => terminal.write("", done));
    results.push(screens);
  }
  process.stdout.write(JSON.stringify(results));
}

main();
