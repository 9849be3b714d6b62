use ::mediatype::{MediaTypeBuf, ReadParams};

#[test]
fn the_size_hint_shrinks_as_parameters_are_taken() {
    let media_type: MediaTypeBuf = "text/plain; charset=utf-8".parse().unwrap();
    let mut params = media_type.params();
    params.next();
    assert_eq!(params.size_hint(), (0, Some(0)));
}
