use crate::finding::Level;
use crate::rules::{Group, Rule};

/// It is about comments, so `report` carries it out.
pub static RULE: Rule = Rule {
    checks: &[],
    name: "unused-suppression",
    group: Group::Suppressions,
    level: Level::Note,
    summary: "A `NOLINT` comment names a hipcheck rule but suppresses nothing.",
    page: "\
## What it does

Finds entries of `NOLINT`, `NOLINTNEXTLINE` and `NOLINTBEGIN` lists that start with `hipcheck-` and match no finding,
that name no rule, or whose block is not closed.

## Why it is bad

The comment tells readers of a problem that is gone, and it will hide the next real one on that line.

## Example

```cpp
run<<<1, 1>>>([=] { *out = value; }); // NOLINT(hipcheck-reference-capture)
```

## Fix

Remove the entry, or correct its spelling.

```cpp
run<<<1, 1>>>([=] { *out = value; });
```

## Limits

It runs only when the whole project was checked without a failure, and only for rules that were selected. A comment
that another build configuration needs looks unused: add `hipcheck-unused-suppression` to its list.
",
};
