export const holds = (condition, block = 'assert') =>
  `${block} {\ncondition = ${condition}\nerror_message = "It does not hold."\n}`;

export const messagesIn = (stdout) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Each run of `test -json` with its status. */
export const statusesIn = (stdout) =>
  messagesIn(stdout).flatMap(({ test_run }) => (test_run?.status ? [[test_run.run, test_run.status]] : []));
