//! Weaves coverage probes into the items that the subcommand has marked, and records what was compiled.

mod body;
mod bounds;
mod calls;
mod containers;
mod decisions;
mod directive;
mod expressions;
mod flow;
mod function;
mod grouping;
mod macro_calls;
pub mod modules;
mod places;
mod postponement;
pub mod scope;
mod settings;
mod signature;
mod sites;
mod starts;
mod test_code;
#[cfg(test)]
mod tests;
mod types;

use crate::annotation::Annotation;
use crate::cfg::Config;
use crate::item::{Item, Kind};
use crate::place::place_of;
use ctxcov_protocol::environment::MANIFEST_VARIABLE;
use ctxcov_protocol::manifest::{self, Measured, Note, Record};
use ctxcov_protocol::names::{CANNOT_WRITE, MARK, RUNTIME_CRATE};
use directive::WeaveArguments;
use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use std::io::Write;
use std::sync::LazyLock;

/// The compilation that the macro is running in, as the subcommand describes it.
pub struct Build {
    pub config: Config,
    /// Whether generic functions record their type arguments.
    pub instances: bool,
    pub dataflow: bool,
    /// Whether this toolchain's runtime can be called from a `const fn`.
    pub const_probes: bool,
    /// Whether functions and impls only get [`MARK`], for a pass in which rustc prints the expanded crate.
    pub only_marks: bool,
}

static BUILD: LazyLock<Option<Build>> = LazyLock::new(|| {
    let options = std::env::var("CTXCOV_WEAVE").ok()?;
    Some(Build {
        config: Config::new(&std::env::var("CTXCOV_CFG").ok()?),
        instances: options.contains("instances"),
        dataflow: options.contains("dataflow"),
        const_probes: options.contains("const-probes"),
        only_marks: std::env::var_os("CTXCOV_ONLY_MARK").is_some(),
    })
});

/// One expansion of the macro, and the records that it adds to the manifest.
pub struct Expansion<'a> {
    pub build: &'a Build,
    pub records: Vec<Record>,
}

impl Expansion<'_> {
    fn item(&mut self, arguments: TokenStream, tokens: TokenStream) -> TokenStream {
        let parsed = match WeaveArguments::parse(arguments.clone()) {
            Ok(parsed) => parsed,
            Err(error) => return TokenStream::from_iter([error.into_compile_error(), tokens]),
        };
        let directive = &parsed.directive;
        let Some(item) = postponement::resume(directive, &arguments, Item::parse(tokens.clone())) else {
            return tokens;
        };
        match item.kind() {
            Kind::Impl | Kind::Trait if directive.weave_last => postponement::postpone(directive, &arguments, item),
            Kind::Function if directive.for_test_code.is_some() => test_code::weave(self.build, directive, item),
            Kind::Function => scope::within_current(|scope| function::weave(self, &parsed, scope, item)),
            Kind::Impl => containers::weave_impl(self, directive, item),
            Kind::Trait => containers::weave_trait(self, directive, item),
            Kind::Enum | Kind::Struct => types::weave(self, directive, item, tokens),
            _ => tokens,
        }
    }

    /// Lists code that has no goals, or only some.
    fn note(&mut self, place: Span, measured: Measured, reason: &str) {
        self.records.push(Record::Note(Note { place: place_of(place), measured, reason: reason.to_owned() }));
    }

    fn finish(self, output: TokenStream) -> TokenStream {
        let lines = manifest::encode(&self.records);
        write_down(&lines, output)
    }
}

/// Adds lines to the manifest, and gives `output`, or an error if it cannot.
pub fn write_down(lines: &str, output: TokenStream) -> TokenStream {
    let Some(path) = std::env::var_os(MANIFEST_VARIABLE).filter(|_| !lines.is_empty()) else { return output };
    match std::fs::File::options().append(true).open(path).and_then(|mut file| file.write_all(lines.as_bytes())) {
        Ok(()) => output,
        Err(error) => syn::Error::new(Span::call_site(), format!("{CANNOT_WRITE}{error}")).into_compile_error(),
    }
}

pub fn expand(arguments: TokenStream, tokens: TokenStream) -> TokenStream {
    let Some(build) = &*BUILD else { return tokens };
    let mut expansion = Expansion { build, records: Vec::new() };
    let output = expansion.item(arguments, tokens);
    expansion.finish(output)
}

/// Expands a user's attribute under `cargo ctxcov`. In a plain build it gives nothing.
///
/// `weave` comes first and reads the attributes of its own item, so few have anything left to do.
pub fn apply(annotation: &Annotation, arguments: TokenStream, item: &Item, tokens: TokenStream) -> Option<TokenStream> {
    let mut expansion = Expansion { build: BUILD.as_ref()?, records: Vec::new() };
    let output = match (annotation, item.kind()) {
        (Annotation::State(function), _) => types::annotate_unmarked(&mut expansion, function.as_ref(), item, tokens),
        (Annotation::Skip, _) => tokens,
        (_, Kind::Module) => modules::hand_down(annotation, arguments, item.clone()),
        _ => tokens,
    };
    Some(expansion.finish(output))
}

/// The path of the runtime's probes. Errors in woven code are reported at `span`.
fn runtime(span: Span) -> TokenStream {
    let runtime = proc_macro2::Ident::new(RUNTIME_CRATE, span);
    quote_spanned!(span=> ::#runtime::probes)
}

/// The name of this crate in woven code.
fn macro_crate() -> proc_macro2::Ident {
    proc_macro2::Ident::new(ctxcov_protocol::names::MACRO_CRATE, Span::call_site())
}

/// A span that is shown at `place`, but whose names neither capture nor shadow the user's.
fn hidden(place: Span) -> Span {
    Span::mixed_site().located_at(place)
}
