// Builds, then gives the tour in examples/.
import { build, run } from './setup.js';

build();
run(process.execPath, ['examples/demo.js']);
