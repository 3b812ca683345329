/** A tool that prints `word`. */
export const echoTool = (name: string, word = "hello") =>
  `[tool]
name = "${name}"
version = "1.0.0"
binary = "echo"
description = "Prints a word"

[command]
exec = ["echo", "${word}"]

[output]
format = "text"
`;

/** A tool that relies on a custom type and on an executor. */
export const RELIANT = `[tool]
name = "paint"
version = "1.0.0"
binary = "paint"
description = "Names a colour"

[args.colour]
type = "colour"
required = true
description = "The colour"

[command]
executor = "scripts/paint.sh"

[output]
format = "text"
`;

export const TYPES = `[types.colour]\nbase = "enum"\nallowed = ["red", "green"]\n`;
export const SCRIPT = `#!/bin/sh\necho "$TOOLCLAD_ARG_COLOUR"\n`;
