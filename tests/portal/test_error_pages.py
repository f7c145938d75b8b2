def test_a_missing_page_leads_back_in_the_visitors_language(client, db):
    response = client.get("/no/such/page", headers={"Accept-Language": "zh-hans"})
    assert response.status_code == 404
    assert 'href="/">返回对话' in response.content.decode()


def test_a_photo_that_staff_may_not_see_leads_back_to_the_console(staff):
    response = staff("compliance").get("/admin/photos/1/")
    assert response.status_code == 403
    assert 'href="/admin/"' in response.content.decode()
