//! Finding and reading `hipcheck.toml`.

use std::path::{Path, PathBuf};

use super::options::Options;
use super::suggest::did_you_mean;
use super::{Error, confine};

const NAME: &str = "hipcheck.toml";

/// Flags that write files or describe a single run. A file from a pull request must not set them.
const COMMAND_LINE_ONLY: &[&str] =
    &["output", "write-baseline", "fix", "diff", "shard", "config", "verbose", "timings", "reference"];

#[derive(Debug, Default)]
pub struct SettingsFile {
    pub path: PathBuf,
    /// The directory that holds the file, with symbolic links resolved.
    pub root: PathBuf,
    /// Its paths are absolute.
    pub options: Options,
}

impl SettingsFile {
    /// The settings file in `start` or the closest directory above it.
    pub fn nearest(start: &Path) -> Option<PathBuf> {
        confine::resolve(start).ancestors().map(|directory| directory.join(NAME)).find(|path| path.is_file())
    }

    pub fn read(path: &Path) -> Result<Self, Error> {
        let bytes = std::fs::read(path).map_err(|error| Error(format!("cannot read {}: {error}", path.display())))?;
        if matches!(bytes[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
            return Err(Error(format!("{} is UTF-16; save it as UTF-8", path.display())));
        }
        let text = String::from_utf8_lossy(&bytes);
        let mut options: Options = toml::from_str(&text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            Error(format!("{}:{line}: {}", path.display(), with_suggestion(error.message())))
        })?;

        let root = confine::resolve(path.parent().unwrap_or(path));
        let Options { build_path, rocm_path, cuda_path, cache_dir, baseline, .. } = &mut options;
        // `none` selects the built-in header.
        let sdks = [rocm_path, cuda_path].into_iter().flatten().filter(|sdk| sdk.as_os_str() != "none");
        for relative in [build_path, cache_dir, baseline].into_iter().flatten().chain(sdks) {
            *relative = root.join(&relative);
        }
        Ok(Self { path: path.to_owned(), root, options })
    }

    pub fn blame(&self, error: Error) -> Error {
        Error(format!("{}: {error}", self.path.display()))
    }
}

/// serde quotes the unknown name and then every known one, at any depth, so its message is the list to choose from.
fn with_suggestion(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let Some(name) = quoted.next() else { return message.to_owned() };
    let kind = match message.split(" `").next() {
        Some("unknown field") if COMMAND_LINE_ONLY.contains(&name) => {
            return format!("`{name}` is not a setting; give `--{name}` on the command line");
        }
        Some("unknown field") => "key",
        Some("unknown variant") => "value",
        _ => return message.to_owned(),
    };
    match did_you_mean(name, quoted) {
        Some(question) => format!("unknown {kind} `{name}`; {question}"),
        None => message.replacen("field", "key", 1),
    }
}
