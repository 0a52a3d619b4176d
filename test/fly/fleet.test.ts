// Forks and rolls through the whole engine. The cases share one process, since loading the engine's source takes seconds.
import './cases/entangled.js';
import './cases/fork.js';
import './cases/kills.js';
import './cases/rolling.js';
import './cases/spares.js';
