def test_told_asked_and_forgotten(visitor):
    assert visitor.say("我住在杭州，平时穿42码的鞋").kind == "noted"
    visitor.come_back()
    assert [fact.value for fact in visitor.say("你还记得我穿多大码吗").facts] == ["42"]
    assert visitor.say("Forget my shoe size").kind == "forgotten"
    assert visitor.known == {"self.city": "杭州"}
