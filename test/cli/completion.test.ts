import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { folder } from '../support/folder.js';
import { needs } from '../support/lab.js';

/** Each script prints what its shell would offer at the end of a line. */
const SHELLS = {
  bash: (line) =>
    `. ./script; COMP_WORDS=(${line}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _ordo; echo "\${COMPREPLY[@]}"`,
  fish: (line) => `source script; complete -C '${line}'`,
  // zsh completes only on a terminal, so this one gets a terminal of zsh's own making.
  zsh: (line) => `zmodload zsh/zpty; zpty shell zsh -f
    zpty -w shell 'autoload -U compinit; compinit -u -D; . ./script; ordo() { echo "<$*>" }'
    zpty -w shell $'${line}\\t'; zpty -r shell said '*<-chdir*>*'; echo $said`,
};

for (const [shell, offers] of Object.entries(SHELLS)) {
  const present = spawnSync(shell, ['--version']).status === 0;
  test(
    `${shell} completes commands, subcommands and flags`,
    needs(shell, present, 'install it, as .ci/run does'),
    async (t) => {
      const { ordo, write, tool } = folder(t);
      write({ script: (await ordo('completion', shell)).stdout });
      for (const [typed, offered] of [
        ['expl', /explain/],
        ['state repl', /replace-provider/],
        ['plan -deta', /-detailed-exitcode/],
      ]) {
        assert.match((await tool([shell])('-c', offers(`ordo -chdir=. ${typed}`))).stdout, offered);
      }
    },
  );
}
