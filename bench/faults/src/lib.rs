//! Plain tests of the faults that `hunt` found in published crates, with a module for each crate.
//!
//! Each test states the right behaviour through the crate's public API, so each fails on the pinned version.

#![cfg(test)]

mod appendlist;
mod array_tool;
mod atone;
mod avl;
mod bimap;
mod bit_array;
mod bit_vec;
mod bitmap;
mod bittle;
mod bounded_vec_deque;
mod btree_range_map;
mod btree_vec;
mod btreemultimap;
mod buf_redux;
mod buffer_redux;
mod bv;
mod case_insensitive_string;
mod circbuf;
mod cyclic_list;
mod disjoint;
mod double_ended_peekable;
mod encode_unicode;
mod encoding_rs_io;
mod fixed_str;
mod fixedvec;
mod fral;
mod grid;
mod hamt_rs;
mod id_vec;
mod idset;
mod imbl_sized_chunks;
mod imgref;
mod immutable_map;
mod ioslice;
mod ip_network;
mod json;
mod json_number;
mod jzon;
mod lexical_sort;
mod linked_hash_set;
mod linked_vector;
mod mediatype;
mod multi_reader;
mod multiset;
mod nonempty;
mod num_iter;
mod ordered_hash_map;
mod packedvec;
mod partitions;
mod peekmore;
mod prefix_tree;
mod pvec;
mod rbtree;
mod real_float;
mod ring_buffer;
mod rle;
mod rustc_hex;
mod seek_bufread;
mod segmap;
mod segment_tree;
mod segmented_vec;
mod sequence_trie;
mod sized_chunks;
mod smallmap;
mod stackvec;
mod tiny_vec;
mod tst;
mod ttl_cache;
mod typed_arena;
mod unicode_bidi;
mod vec_option;
mod vob;
mod wtf8;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::process::Command;

fn hash_of<T: Hash + ?Sized>(value: &T) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Runs the body of the current test in a process of its own, so that a crash fails only that test.
fn in_child_process(body: fn()) {
    const IN_CHILD: &str = "FAULTS_IN_CHILD";
    if std::env::var_os(IN_CHILD).is_some() {
        return body();
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", std::thread::current().name().unwrap()]).env(IN_CHILD, "1");
    let status = child.output().unwrap().status;
    assert!(status.success(), "{status}");
}
