use ::ring_buffer::RingBuffer;

#[test]
fn a_clone_equals_its_original() {
    let mut buffer = RingBuffer::new();
    buffer.push_back(5);
    buffer.push_back(10);
    buffer.pop_front();
    assert_eq!(buffer.clone(), buffer);
}
