use ::sequence_trie::SequenceTrie;

#[test]
fn the_hint_counts_the_root() {
    let trie = SequenceTrie::<char, u8>::new();
    let key: [char; 0] = [];
    let prefixes = trie.prefix_iter(&key);
    assert_eq!(prefixes.size_hint().1, Some(prefixes.count()));
}
