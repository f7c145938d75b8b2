import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from shop.articles.models import Article

pytestmark = pytest.mark.django_db

UPLOAD, TRY, ADD = (f"admin:articles_article_{page}" for page in ("upload", "try_question", "add"))


def library():
    return dict(Article.objects.values_list("title", "body"))


def test_importing_again_updates_in_place_and_deletes_only_when_asked(tmp_path, capsys):
    page = tmp_path / "faq.md"
    page.write_text("# One?\nYes.\n# Two?\nNo.")
    call_command("import_articles", page)
    first = Article.objects.get(title="One?").pk
    page.write_text("# One?\nMaybe.")
    call_command("import_articles", tmp_path)
    assert library() == {"One?": "Maybe.", "Two?": "No."}
    assert "Kept 1" in capsys.readouterr().out
    call_command("import_articles", page, "--prune")
    assert Article.objects.get().pk == first


def test_a_folder_is_read_all_the_way_down_and_what_is_skipped_is_named(tmp_path, capsys):
    (tmp_path / "zh").mkdir()
    (tmp_path / "zh" / "帮助.txt").write_text("问：包邮吗？\n答：满九十九元包邮。", encoding="gb18030")
    (tmp_path / "._junk.txt").write_bytes(b"\0\5\x16")
    (tmp_path / "terms.pdf").write_bytes(b"%PDF")
    call_command("import_articles", tmp_path)
    call_command("import_articles", tmp_path / "zh")
    assert list(Article.objects.values_list("title", "language")) == [("包邮吗？", "zh")]
    assert ".pdf" in capsys.readouterr().err


def test_a_dry_run_or_one_bad_file_stores_nothing(tmp_path, capsys):
    (tmp_path / "a.md").write_text("# One?\nYes.")
    call_command("import_articles", tmp_path, "--dry-run")
    assert "# One?\nYes." in capsys.readouterr().out
    (tmp_path / "b.json").write_text("{")
    with pytest.raises(CommandError, match=r"b\.json: It is not valid JSON"):
        call_command("import_articles", tmp_path)
    with pytest.raises(CommandError, match="No such file"):
        call_command("import_articles", tmp_path / "nowhere")
    assert library() == {}


def test_a_supervisor_uploads_pages_and_support_may_not(staff):
    def upload(role, content):
        return staff(role).post(reverse(UPLOAD), {"files": SimpleUploadedFile("faq.csv", content)})

    assert upload("support", b"question,answer\nOne?,Yes").status_code == 403
    assert "Line 2 needs both" in upload("supervisor", b"question,answer\nOne?,").text
    assert library() == {}
    assert upload("supervisor", b"question,answer\nOne?,Yes").status_code == 302
    assert library() == {"One?": "Yes"}


def test_an_unanswered_question_leads_to_a_prefilled_article(staff):
    client, question = staff("supervisor"), "Do you wrap <gifts>?"
    assert "No article answers" in client.get(reverse(TRY), {"question": question}).text
    assert 'value="Do you wrap &lt;gifts&gt;?"' in client.get(reverse(ADD), {"title": question}).text
    client.post(reverse(ADD), {"title": question, "body": "<b>Gladly</b>", "published": "on"})
    assert "&lt;b&gt;Gladly" in client.get(reverse(TRY), {"question": question}).text


def test_an_encoding_that_is_not_detected_can_be_named(tmp_path):
    (tmp_path / "faq.md").write_text("# 包郵嗎？\n滿額包郵。", encoding="big5")
    call_command("import_articles", tmp_path, "--encoding", "big5")
    assert library() == {"包郵嗎？": "滿額包郵。"}
