export { parse, stringify as stringifyToml, TomlError } from "smol-toml";
