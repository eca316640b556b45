from benchmarks import durability


def test_no_acknowledged_write_is_lost_when_a_writer_is_killed(target, tmp_path):
    acknowledged, problems = durability.kill_writers(target, tmp_path, kills=10)

    assert acknowledged >= 7
    assert problems == []


def test_eight_processes_share_a_store_without_gaps_lost_updates_or_duplicates(target, tmp_path):
    assert durability.crowd(target, tmp_path, workers=8, rounds=10) == (483, [])
