name: file-formats
title: YAML, TOML, JSON Lines and other file formats
language: python
modules: [yaml, ruamel.yaml, toml, tomli, tomli_w, tomlkit, ujson, simplejson, jsonlines, dill, cloudpickle, joblib, frontmatter]
checked: PyYAML 6.0.5, jsonlines 4.0.0

stores:
  - {call: ["{dump,safe_dump,dump_all,safe_dump_all}"], does: write, kind: file, key: [1, stream, fp, file, filename]}
  - {call: ["{load,safe_load,full_load,load_all,safe_load_all}"], does: read, kind: file}
  - {call: [Memory.cache], does: write, kind: key}
  - {call: [jsonlines.open], does: open, kind: file}
  - {call: ["jsonlines.{open,Writer}.{write,write_all}"], does: write, kind: file, key: [receiver]}
