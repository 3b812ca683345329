/**
 * The `toolclad` command.
 *
 * @module
 */
import { main } from "./src/cli/main.ts";

main();
