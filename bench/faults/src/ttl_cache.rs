use ::ttl_cache::TtlCache;
use std::time::Duration;

#[test]
fn the_hint_leaves_out_expired_entries() {
    let mut cache = TtlCache::new(2);
    cache.insert(1, "kept", Duration::from_secs(3600));
    cache.insert(2, "expired", Duration::ZERO);
    std::thread::sleep(Duration::from_millis(1));
    let iter = cache.iter();
    assert!(iter.size_hint().0 <= iter.count());
}
