//! The workspace's structs and enums, with their methods, fields and variants.

use crate::source::{self, DeclarationId, Item, Names, Sources, Tokens};
use itertools::Itertools;
use std::collections::HashMap;
use std::ops::Range;

/// The names of guards end in one of these.
const LOCK_WORDS: [&str; 5] = ["Guard", "Lock", "Permit", "Ref", "RefMut"];

pub struct Types<'a> {
    pub sources: &'a Sources,
    pub names: Names<'a>,
    types_by_name: HashMap<&'a str, Vec<DeclarationId>>,
    /// Those in test code too, since a test's build may call one of them in place of a namesake.
    methods_by_type: HashMap<DeclarationId, Vec<DeclarationId>>,
    /// The functions that take no `self`.
    helpers_by_name: HashMap<&'a str, Vec<DeclarationId>>,
}

pub struct Field {
    /// In a tuple struct, its number.
    pub name: String,
    pub type_tokens: Range<usize>,
}

pub struct Variant<'a> {
    pub name: &'a str,
    pub has_fields: bool,
}

impl<'a> Types<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        let mut types = Self {
            sources,
            names: Names::new(sources),
            types_by_name: HashMap::new(),
            methods_by_type: HashMap::new(),
            helpers_by_name: HashMap::new(),
        };
        let all = sources.ids().flat_map(|file| sources.declarations_in(file));
        let named = all.filter_map(|id| Some((id, sources[id].name.known()?))).collect_vec();
        for &(id, name) in &named {
            match &sources[id].item {
                Item::Type { .. } => types.types_by_name.entry(name).or_default().push(id),
                Item::Function(function) if !function.has_receiver => {
                    types.helpers_by_name.entry(name).or_default().push(id);
                }
                _ => {}
            }
        }

        let methods = named.iter().filter(|(id, _)| sources.receiver(*id).is_some());
        let by_parent = methods.filter_map(|(id, _)| Some((sources.parent(*id)?, *id))).into_group_map();
        for (parent, methods) in by_parent.into_iter().sorted() {
            let (Item::Impl { .. }, Some(name)) = (&sources[parent].item, sources[parent].name.known()) else {
                continue;
            };
            for owner in types.named(name, parent) {
                types.methods_by_type.entry(owner).or_default().extend(&methods);
            }
        }
        types
    }

    /// The type that `name` most likely means in the declaration `at`. There are several if they are equally near.
    pub fn named(&self, name: &str, at: DeclarationId) -> Vec<DeclarationId> {
        let names = self.names.with_alias_targets(name);
        let namesakes = names.into_iter().filter_map(|name| self.types_by_name.get(name)).flatten().copied();
        namesakes.min_set_by_key(|id| self.names.distance(Some(*id), Some(at)))
    }

    /// The methods that take `self`, in all the type's impls.
    pub fn methods(&self, owner: DeclarationId) -> &[DeclarationId] {
        self.methods_by_type.get(&owner).map_or(&[], Vec::as_slice)
    }

    pub fn methods_named(&self, owner: DeclarationId, name: &str) -> Vec<DeclarationId> {
        self.methods(owner).iter().copied().filter(|id| self.sources[*id].name.known() == Some(name)).collect()
    }

    /// The methods with this name that take `&self` and nothing else.
    pub fn getters_named(&self, owner: DeclarationId, name: &str) -> Vec<DeclarationId> {
        let mut methods = self.methods_named(owner, name);
        methods.retain(|id| self.sources.shares_self(*id) && self.parameters(*id).len() == 1);
        methods
    }

    /// The only function with this name that takes no `self`.
    pub fn helper_named(&self, name: &str) -> Option<DeclarationId> {
        self.helpers_by_name.get(name)?.iter().copied().exactly_one().ok()
    }

    pub fn parameters(&self, function: DeclarationId) -> Vec<Range<usize>> {
        let parameters = self.sources.function(function).map(|function| function.parameters.clone());
        split_outside_angles(self.tokens(function), parameters.unwrap_or_default())
    }

    pub fn tokens(&self, id: DeclarationId) -> &'a Tokens {
        &self.sources[id.file].tokens
    }

    pub fn is_struct(&self, id: DeclarationId) -> bool {
        self.tokens(id).at(self.sources[id].keyword) == "struct"
    }

    pub fn is_enum(&self, id: DeclarationId) -> bool {
        matches!(self.sources[id].item, Item::Type { is_enum: true, .. })
    }

    /// Empty unless the type is a struct.
    pub fn fields(&self, id: DeclarationId) -> Vec<Field> {
        let tokens = self.tokens(id);
        let Some(open) = self.opening_bracket(id).filter(|_| self.is_struct(id)) else { return Vec::new() };
        let parts = split_outside_angles(tokens, open + 1..tokens.after(open) - 1);
        let fields = parts.into_iter().enumerate().filter_map(|(number, part)| {
            let start = after_visibility(tokens, source::after_attributes(tokens, part.start));
            Some(match tokens.at(open) {
                "(" => Field { name: number.to_string(), type_tokens: start..part.end },
                _ => Field { name: tokens.word(start)?.to_owned(), type_tokens: start + 2..part.end },
            })
        });
        fields.collect()
    }

    /// Those that any build has. Empty unless the type is an enum.
    pub fn variants(&self, id: DeclarationId) -> Vec<Variant<'a>> {
        let tokens = self.tokens(id);
        let inside = self.opening_bracket(id).filter(|_| self.is_enum(id)).and_then(|open| tokens.inside(open));
        let starts = tokens.list(inside.unwrap_or_default()).into_iter();
        let starts = starts.map(|part| source::after_attributes(tokens, part.start));
        let variant_at =
            |start| Some(Variant { name: tokens.word(start)?, has_fields: tokens.inside(start + 1).is_some() });
        starts.filter_map(variant_at).collect()
    }

    pub fn derives_equality(&self, id: DeclarationId) -> bool {
        self.sources.tokens_before_keyword(id).any(|index| self.tokens(id).at(index) == "PartialEq")
    }

    /// Whether a method's return type mentions its own type, as `&mut Self` and `Option<Link>` do.
    pub fn returns_own_type(&self, method: DeclarationId, owner: DeclarationId) -> bool {
        let tokens = self.tokens(method);
        let is_own_type = |index: usize| match tokens.at(index) {
            "Self" => !tokens.spells(index + 1, "::") || tokens.at(index + 3) == "Output",
            name => self.sources[owner].name.known() == Some(name),
        };
        self.sources.function(method).is_some_and(|function| function.return_type.clone().any(is_own_type))
    }

    /// Whether a method's result may keep something locked or borrowed, as a guard or an iterator that holds one does.
    pub fn may_return_lock(&self, method: DeclarationId) -> bool {
        let sources = self.sources;
        let Some(function) = sources.function(method).filter(|function| function.has_receiver) else { return false };
        let suggests_lock = |tokens: &Tokens, index: usize| {
            let token = tokens.at(index);
            let is_lifetime_argument = token.starts_with('\'') && tokens.before(index) != "&";
            is_lifetime_argument || token == "impl" || LOCK_WORDS.iter().any(|word| token.ends_with(word))
        };
        let declaration_suggests_lock = |id: &DeclarationId| {
            let tokens = self.tokens(*id);
            (sources[*id].keyword..tokens.index_at(sources[*id].bytes.end)).any(|index| suggests_lock(tokens, index))
        };
        let tokens = self.tokens(method);
        function.return_type.clone().any(|index| {
            suggests_lock(tokens, index) || self.named(tokens.at(index), method).iter().any(declaration_suggests_lock)
        })
    }

    /// The bracket that opens a type's fields or variants.
    fn opening_bracket(&self, id: DeclarationId) -> Option<usize> {
        let tokens = self.tokens(id);
        let end = tokens.index_at(self.sources[id].bytes.end);
        if tokens.before(end) == "}" {
            return Some(tokens.before_group(end));
        }
        let mut header = tokens.outside_angles(self.sources[id].keyword).take_while(|index| *index < end);
        header.find(|index| tokens.at(*index) == "(")
    }
}

/// Splits a list of types, fields or parameters, in which the comma of `Map<K, V>` is no separator.
pub fn split_outside_angles(tokens: &Tokens, range: Range<usize>) -> Vec<Range<usize>> {
    let outside = tokens.outside_angles(range.start).take_while(|index| *index < range.end);
    let commas = outside.filter(|index| tokens.at(*index) == ",").collect_vec();
    let starts = std::iter::once(range.start).chain(commas.iter().map(|comma| comma + 1));
    let parts = starts.zip(commas.iter().copied().chain([range.end]));
    parts.map(|(start, end)| start..end).filter(|part| !part.is_empty()).collect()
}

fn after_visibility(tokens: &Tokens, start: usize) -> usize {
    if tokens.at(start) != "pub" {
        return start;
    }
    let is_restricted =
        tokens.at(start + 1) == "(" && matches!(tokens.at(start + 2), "crate" | "self" | "super" | "in");
    if is_restricted { tokens.after(start + 1) } else { start + 1 }
}
