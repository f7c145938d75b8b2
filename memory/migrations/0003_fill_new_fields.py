from django.db import migrations
from django.db.models import F, OuterRef, Subquery


def fill(apps, schema_editor):
    def rows(name):
        return apps.get_model("memory", name).objects.using(schema_editor.connection.alias)

    rows("MemoryProgress").update(read_up_to=F("learnt_up_to"))
    rows("UserMemory").filter(verified=True, source_message=None).update(told=False)  # corrected by staff
    rows("UserMemory").filter(inferred=True).update(told=False)
    # A card that was made before its key had a value did not show that value.
    held = rows("UserMemory").filter(customer=OuterRef("customer"), key=OuterRef("key"))
    rows("MemoryCandidate").filter(memory=None, rejected=False).update(memory=Subquery(held.values("pk")[:1]))


class Migration(migrations.Migration):
    dependencies = [("memory", "0002_cases_and_provenance")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
