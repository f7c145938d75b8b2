from django.db import migrations


def fill(apps, schema_editor):
    """In 0.1.0 a refund was always of the whole order, and only an erasure took the customer off an open ticket."""
    tickets = apps.get_model("shop", "Ticket").objects.using(schema_editor.connection.alias)
    refunds = tickets.filter(kind="refund", order__isnull=False).values_list("pk", "order__items", "order__total")
    for pk, bought, total in list(refunds):
        items = [
            {"index": index, "name": item["name"], "quantity": item["quantity"]}
            for index, item in enumerate(bought)
            if item["quantity"]
        ]
        tickets.filter(pk=pk).update(items=items, amount=total)
    tickets.filter(status="open", customer=None).update(customer_erased=True)


class Migration(migrations.Migration):
    dependencies = [("shop", "0002_items_and_products")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
