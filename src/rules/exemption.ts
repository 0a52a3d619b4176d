// Which objects an `exempt` block covers.
import { fitsShape, type InstanceAddr, type Target } from '../addr/index.js';
import type { Exemption, Rule } from './model.js';
import type { Subject } from './subject.js';

/** Whether `target` names some instance of the block of `addr`. */
export function coversBlock(target: Target, addr: InstanceAddr): boolean {
  return fitsShape(target, addr, () => true);
}

/** A name without a key stands for all its instances, and a module for all that is in it. */
export function coversInstance(target: Target, addr: InstanceAddr): boolean {
  return fitsShape(target, addr, (key, depth) => key === undefined || key === (addr.module[depth] ?? addr).key);
}

export function exemptionOf({ exemptions }: Rule, { addr }: Pick<Subject, 'addr'>): Exemption | undefined {
  return exemptions?.find(({ objects }) => objects.some((target) => coversInstance(target, addr)));
}
