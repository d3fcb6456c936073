# Whole names in snake case, as in code.yaml.
setters: ['(with|set)_\w+']
requests: ['req|request']
type-tests: [isinstance, type, hasattr]
