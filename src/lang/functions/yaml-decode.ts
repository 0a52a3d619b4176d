// The library only parses. What a scalar means follows the peers, who keep to neither YAML 1.1 nor 1.2.
import type { Scalar, YAMLMap } from 'yaml';
import {
  boolValue,
  checkElements,
  checkSize,
  convert,
  fromBigInt,
  NULL,
  numberValue,
  objectValue,
  parseNumber,
  quote,
  STRING,
  stringValue,
  tupleValue,
  type Value,
  withPrecision,
} from '../../value/index.js';
import { decodeBase64 } from './encodings.js';
import { formatTime, parseTime } from './time.js';
import { invalidYaml, parseYaml, yamlLibrary } from './yaml-parse.js';

const CORE = 'tag:yaml.org,2002:';

function readWord(text: string): Value | undefined {
  if (/^(|~|null|Null|NULL)$/.test(text)) return NULL;
  if (/^(y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/.test(text)) return boolValue(true);
  if (/^(n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/.test(text)) return boolValue(false);
  if (/^[+-]?\.(inf|Inf|INF)$/.test(text)) return numberValue(text[0] === '-' ? -Infinity : Infinity);
  return undefined;
}

function readNumber(text: string): Value | undefined {
  if (/^0(o[0-7]+|x[\da-fA-F]+)$/.test(text)) {
    if (BigInt(text) >> 64n) invalidYaml(`${quote(text)} does not fit in 64 bits`);
    return numberValue(withPrecision(fromBigInt(BigInt(text)), 64));
  }
  const parsed = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/.test(text) ? parseNumber(text) : undefined;
  return parsed === undefined ? undefined : numberValue(parsed);
}

const TIMESTAMP = /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,]\d+)?(Z|[+-]\d\d:\d\d)?)?$/;

function readTimestamp(text: string): Value | undefined {
  const [, year, month, day, separator = ' ', hour, minute, second, zone] = TIMESTAMP.exec(text) ?? [];
  if (!year || separator.startsWith(' ') === (zone !== undefined)) return undefined;
  const two = (part = ''): string => part.padStart(2, '0');
  const time = parseTime(`${year}-${two(month)}-${two(day)}T${two(hour)}:${two(minute)}:${two(second)}${zone ?? 'Z'}`);
  return time && stringValue(formatTime(time));
}

function readTagged(tag: string, text: string): Value | undefined {
  if (tag === 'int' || tag === 'float') return readNumber(text.replaceAll('_', ''));
  if (tag === 'timestamp') return readTimestamp(text);
  if (tag === 'binary') return decodeBase64(text) && stringValue(text);
  return tag === 'null' ? NULL : undefined;
}

/** A block that ends with the file gets no line break that the file lacks. */
function scalarText({ source = '', type, range }: Scalar, file: string): string {
  const unfinished =
    type?.startsWith('BLOCK') && range![1] >= file.length && /\S/.test(file.slice(file.lastIndexOf('\n') + 1));
  return unfinished ? source.replace(/\n$/, '') : source;
}

/** Line breaks to the peers, who drop the spaces around them, but text to the library. Between other characters both keep the last two. */
const DISPUTED_BREAK = /\x85|(?<!\S)[\u2028\u2029]|[\u2028\u2029](?!\S)/;

function checkBreaks({ range }: Scalar, file: string): void {
  const found = DISPUTED_BREAK.exec(file.slice(range![0], range![1]));
  if (!found) return;
  const line = file.slice(0, range![0] + found.index).split('\n').length;
  const code = found[0].charCodeAt(0).toString(16).padStart(4, '0');
  invalidYaml(
    `on line ${line}, U+${code} may be text or a line break. Remove it, or write "\\u${code}" in double quotes`,
  );
}

function readScalar(node: Scalar, text: string): Value {
  const tag = node.tag?.replace(CORE, '');
  if (tag !== undefined && !/^(str|bool|int|float|null|timestamp|binary)$/.test(tag))
    invalidYaml(`the tag ${quote(node.tag!)} is not supported`);
  const quoted = node.type === 'QUOTE_DOUBLE' || node.type === 'QUOTE_SINGLE';
  if (tag === 'str' || (quoted && tag !== 'binary')) return stringValue(text);
  const word = tag === 'binary' ? undefined : readWord(text);
  if (word) return word;
  if (tag !== undefined) return readTagged(tag, text) ?? invalidYaml(`${quote(text)} is not a valid !!${tag}`);
  if (/^\.(nan|NaN|NAN)$/.test(text)) invalidYaml('NaN is not supported');
  return readNumber(text) ?? readTimestamp(text) ?? stringValue(text);
}

class Decoder {
  /** An anchor has no value while its own node is being read. */
  private readonly anchors = new Map<string, Value | undefined>();
  /** How many entries `<<` has copied. */
  private merged = 0;

  constructor(private readonly text: string) {}

  read(node: unknown): Value {
    const yaml = yamlLibrary();
    if (yaml.isAlias(node)) return this.follow(node.source);
    if (!yaml.isScalar(node) && !yaml.isCollection(node)) return NULL;
    if (node.anchor) this.anchors.set(node.anchor, undefined);
    if (!yaml.isScalar(node) && node.tag && node.tag !== CORE + (yaml.isMap(node) ? 'map' : 'seq')) {
      invalidYaml(`the tag ${quote(node.tag)} is not supported`);
    }
    if (yaml.isScalar(node)) checkBreaks(node, this.text);
    let value: Value;
    if (yaml.isScalar(node)) value = readScalar(node, scalarText(node, this.text));
    else value = yaml.isMap(node) ? this.mapping(node) : tupleValue(node.items.map((item) => this.read(item)));
    // An alias repeats all that its anchor holds, so a few lines can stand for billions of values.
    checkSize(value);
    if (node.anchor) this.anchors.set(node.anchor, value);
    return value;
  }

  private follow(name: string): Value {
    const anchor = this.anchors.get(name);
    if (!anchor)
      invalidYaml(`the anchor ${quote(name)} ${this.anchors.has(name) ? 'contains itself' : 'is not defined'}`);
    return anchor;
  }

  private mapping(node: YAMLMap): Value {
    const entries = new Map<string, Value>();
    for (const pair of node.items) {
      const [key, value] = [this.read(pair.key), this.read(pair.value)];
      const name = 'value' in key ? convert(key, STRING) : key;
      if (name.kind !== 'string') invalidYaml('a key must be a string, number or bool');
      if (name.value !== '<<') entries.set(name.value, value);
      // In a sequence of mappings, an earlier one wins.
      else for (const each of value.kind === 'tuple' ? value.items.toReversed() : [value]) this.merge(each, entries);
    }
    return objectValue(entries);
  }

  private merge(mapping: Value, entries: Map<string, Value>): void {
    if (mapping.kind !== 'object') invalidYaml('only a mapping, or a sequence of mappings, can be merged with <<');
    this.merged += mapping.entries.size;
    checkElements(this.merged);
    for (const [inherited, item] of mapping.entries) entries.set(inherited, item);
  }
}

export function decodeYaml(source: string): Value {
  const { root, text } = parseYaml(source);
  return new Decoder(text).read(root);
}
