def test_a_dormant_memory_is_shown_when_it_matches_and_never_as_padding(open_store):
    mem = open_store(consolidate=False, controller=False)
    mem.remember("ETCH-03 helium leak at the chuck", at="2021-01-01", ref="match")
    mem.remember("ETCH-03 viewport cleaned", at="2021-02-01", ref="padding")
    mem.remember("ETCH-04 chiller overheating", at="2021-02-01", ref="elsewhere")

    def cited(query):
        return sorted(citation.ref for citation in mem.context(query).citations)

    assert cited("ETCH-03 helium leak") == ["match", "padding"]
    assert "elsewhere" in cited("ETCH-03 chiller overheating")
    mem.maintain()
    assert cited("ETCH-03 helium leak") == ["match"]
    assert cited("ETCH-03 chiller overheating") == []
    assert cited("What happened on ETCH-03?") == ["match", "padding"]
