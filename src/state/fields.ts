import { oneLine } from './layout.js';
import type { UnknownFields } from './model.js';
import { Malformed, parsed, type Raw, type Scanner } from './scan.js';

/** The members of one JSON object. Each is taken once, with its type checked; those left over are the unknown ones. */
export class Fields {
  private readonly members = new Map<string, Raw>();
  private readonly offset: number;

  /** Reads the next object. A member named in `nested` is consumed by that function instead. */
  constructor(scanner: Scanner, nested?: ReadonlyMap<string, () => void>) {
    scanner.peek();
    this.offset = scanner.at;
    scanner.members((name) => {
      const read = nested?.get(name);
      if (read) read();
      else this.members.set(name, scanner.raw());
    });
  }

  /** Undefined if the member is absent or null. */
  raw(name: string): Raw | undefined {
    const raw = this.members.get(name);
    this.members.delete(name);
    return raw?.text === 'null' ? undefined : raw;
  }

  /** Checked JSON text, on one line. */
  json(name: string): string | undefined {
    const raw = this.raw(name);
    return raw && checkedText(raw);
  }

  get<T>(name: string, is: (value: unknown) => value is T, description: string): T | undefined {
    const raw = this.raw(name);
    if (!raw) return undefined;
    const value = parsed(raw);
    if (!is(value)) throw new Malformed(`"${name}" must be ${description}`, raw.offset);
    return value;
  }

  string(name: string): string | undefined {
    return this.get(name, isString, 'a string');
  }

  requiredString(name: string): string {
    return this.string(name) || this.fail(`the object that starts here has no "${name}"`);
  }

  count(name: string): number | undefined {
    return this.get(name, isCount, 'a whole number that is not negative');
  }

  flag(name: string): boolean {
    return this.get(name, (value) => typeof value === 'boolean', 'true or false') ?? false;
  }

  rest(): UnknownFields | undefined {
    if (this.members.size === 0) return undefined;
    return new Map([...this.members].map(([name, raw]) => [name, checkedText(raw)]));
  }

  fail(message: string): never {
    throw new Malformed(message, this.offset);
  }
}

function checkedText(raw: Raw): string {
  parsed(raw);
  return oneLine(raw.text);
}

export function isString(value: unknown): value is string {
  return typeof value === 'string';
}

export function isCount(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value as number) >= 0;
}

export function isStringList(value: unknown): value is string[] {
  return Array.isArray(value) && value.every(isString);
}
