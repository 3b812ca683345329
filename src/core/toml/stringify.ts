// Apart from the parser, so that a plain run does not load it.
export { stringify as stringifyToml } from "smol-toml";
