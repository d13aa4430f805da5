<programme name="Summer, with shade netting">
  <water valve="1" at="06:00" minutes="8"/>
  <water valve="2" at="06:20" minutes="12"/>
  <water valve="3" at="06:40" minutes="10"/>
  <water valve="2" at="19:00" minutes="8"/>
  <water valve="3" at="19:20" minutes="5"/>
</programme>
