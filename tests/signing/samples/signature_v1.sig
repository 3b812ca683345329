{
  "schemapin_version": "1.4",
  "skill_name": "paint",
  "skill_hash": "sha256:6210002e57ebeebe584dadd8cd1e20cd177cf3d9ed538cbb1309fa17b7502ba4",
  "signature": "MEUCIB4hHph/61HZTq1wf6vfLizdNb6N2HA2wMk3nrsHu4AcAiEA21BN8dU6CEgiy9uRuich7/fEaWZ52A3nuqla9yn2fsQ=",
  "signed_at": "2026-12-25T03:47:59Z",
  "expires_at": "2125-01-01T00:00:00Z",
  "schema_version": "1.0.0",
  "previous_hash": "sha256:2e19d1e386927c14ed0528c44ffe75e2372b25ceb236133140d3decd89aafcc6",
  "domain": "tools.example",
  "signer_kid": "sha256:156210689d400b44f7fd386bc2ca5cc34a8e4efb51bacb650bf876936d172063",
  "file_manifest": {
    "paint.clad.toml": "sha256:806a9152746ea2ed534d7fd54b63e1c2f208d8987ac48d8f4829f42b995fccbc"
  },
  "toolclad": {
    "version": 1,
    "manifests": {
      "paint.clad.toml": {
        "types": {
          "colour": "sha256:5fa3addfe10ef33ea8e37f7fad244ec2a9f7fe1b200758445a85b2ae14de2893"
        },
        "executor": "sha256:94e0dbacdca13f67391fc438f59306d5875b8cfae34b627326901d298036123b"
      }
    },
    "signature": "MEUCIQDE5kiJ3vZv3wsZcQuQUeBoL/hnbmiyGsrwlIHia3l3RwIgKN5lDWJ63J1LEVd4ObMxjPXjvzI7ehrXi+TRM0kneTU="
  }
}
