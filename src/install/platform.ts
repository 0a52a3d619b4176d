import { arch, platform } from 'node:os';

const GO_NAMES: Record<string, string> = { win32: 'windows', sunos: 'solaris', x64: 'amd64', ia32: '386' };

/** Such as `linux_amd64`. */
export const PLATFORM: string = [platform(), arch()].map((name) => GO_NAMES[name] ?? name).join('_');
