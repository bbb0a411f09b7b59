use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a function does with memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Model {
    pub names: Vec<String>,
}
