//! The flags that build a [`Policy`].

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use syn_core::base::digest::Digest;
use syn_core::model::workspace::scope::Extent;
use syn_core::report::finding::Severity;
use syn_core::report::policy::{Ignore, Policy};
use syn_core::rules::RULES;
use syn_output::catalogue;

use crate::arguments;
use crate::failure::Failure;

#[derive(clap::Args)]
pub struct PolicyFlags {
    /// Read the policy as JSON on standard input. --scope, --accept, --acceptance-files and --strict add to it
    #[arg(long, conflicts_with_all = ["include", "exclude", "deny_new", "ignore", "require", "no_symlinks", "no_key_files"])]
    stdin_policy: bool,
    /// Where findings are reported [default: all]
    #[arg(long, value_parser = scope())]
    scope: Option<Extent>,
    /// Also report on the documents that match; repeatable
    #[arg(long, value_name = "GLOB", value_parser = arguments::glob)]
    include: Vec<String>,
    /// Leave out the documents that match; repeatable
    #[arg(long, value_name = "GLOB", value_parser = arguments::glob)]
    exclude: Vec<String>,
    /// The warnings that deny when they are new, with commas between them [default: the built-in list]
    #[arg(long, value_name = "CODES", value_parser = warnings)]
    deny_new: Option<Warnings>,
    /// Drop a warning or note, everywhere or where a glob matches; repeatable
    #[arg(long, value_name = "CODE[:GLOB]", value_parser = ignore)]
    ignore: Vec<Ignore>,
    /// Admit the one warning with this fingerprint; repeatable
    #[arg(long, value_name = "FINGERPRINT")]
    accept: Vec<Digest>,
    /// With a base, also admit what the new files in .memory-ci/accepted/ name
    #[arg(long)]
    acceptance_files: bool,
    /// Deny on any warning
    #[arg(long)]
    strict: bool,
    /// Deny unless this invariant is checked in full; repeatable
    #[arg(long, value_name = "INV", value_parser = invariant)]
    require: Vec<String>,
    /// Fail on every symlink
    #[arg(long)]
    no_symlinks: bool,
    /// Fail on every private key file that is not excluded
    #[arg(long)]
    no_key_files: bool,
}

impl PolicyFlags {
    pub fn policy(&self) -> Result<Policy, Failure> {
        let mut policy = if self.stdin_policy {
            arguments::json_on_stdin()?
        } else {
            Policy {
                include: self.include.clone().try_into().map_err(Failure::Usage)?,
                exclude: self.exclude.clone().try_into().map_err(Failure::Usage)?,
                deny_new: self.deny_new.clone().map(|warnings| warnings.0),
                ignore: self.ignore.clone(),
                require: self.require.clone(),
                no_symlinks: self.no_symlinks,
                no_key_files: self.no_key_files,
                ..Policy::default()
            }
        };
        policy.scope = self.scope.unwrap_or(policy.scope);
        policy.accept.extend(&self.accept);
        policy.acceptance_files |= self.acceptance_files;
        policy.strict |= self.strict;
        Ok(policy)
    }
}

fn scope() -> impl TypedValueParser<Value = Extent> {
    let scopes = [
        ("all", "Every document"),
        ("agents", "The places where agents keep memory"),
        ("auto", "`all` in a vault or where `agents` matches nothing, and `agents` otherwise"),
    ];
    let names = scopes.map(|(name, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

/// clap would take a plain list for a flag that can be repeated.
#[derive(Clone)]
struct Warnings(Vec<String>);

fn warnings(text: &str) -> Result<Warnings, String> {
    let names = text.split(',').map(str::trim).filter(|name| !name.is_empty());
    let codes = names.map(|name| match catalogue::code(name)? {
        code if !code.is_gated => {
            Err(format!("`{name}` cannot deny: the gate reads no source code"))
        }
        code if code.severity == Severity::Warn => Ok(code.name.into()),
        code => Err(format!("`{name}` is a {}, not a warning", code.severity.name())),
    });
    codes.collect::<Result<_, _>>().map(Warnings)
}

fn ignore(text: &str) -> Result<Ignore, String> {
    let (name, glob) = text.split_once(':').map_or((text, None), |(name, glob)| (name, Some(glob)));
    let code = catalogue::code(name)?;
    if code.severity == Severity::Fail {
        return Err(format!("`{name}` is a fail, which cannot be ignored"));
    }
    let glob = glob.map(arguments::glob).transpose()?;
    glob.map_or(code.name.into(), |glob| format!("{}:{glob}", code.name)).try_into()
}

fn invariant(text: &str) -> Result<String, &'static str> {
    let is_known = RULES.iter().any(|rule| !rule.is_about_change() && rule.id == text);
    is_known.then(|| text.into()).ok_or("expected an invariant, such as INV-13")
}
